// Package tolerance defines the rounding error that every comparison of probabilities allows.
package tolerance

// Rounding is the largest difference that is attributed to floating-point rounding.
// In particular, a probability within Rounding of 1 counts as 1.
const Rounding = 1e-9
