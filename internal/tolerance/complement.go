package tolerance

// Complement is the smallest 1 - p that negation keeps. A smaller difference is within a few dozen units in the last
// place of p, so it may be the rounding error of a sum that is exactly 1.
const Complement = 1e-14
