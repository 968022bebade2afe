package catalog

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/inference/bif"
	"github.com/probrel/probrel/internal/inference/unroll"
)

// ModelFormats are the formats of FormatModel that exist only for a relational model.
var ModelFormats = []string{"prm", "bif", "xmlbif"}

// FormatModel returns the relational model p, with the parents and bins that Run would choose. format is pdl, dot,
// or one of ModelFormats.
func (p *Program) FormatModel(format string) (string, error) {
	model, err := p.completeInstalledModel()
	switch {
	case err != nil:
		return "", err
	case format == "pdl":
		return model.Model.Text, nil
	case format == "dot":
		return model.Model.Draw(), nil
	case format == "prm":
		return model.Source.Model.File.Text, nil
	}
	network, err := model.exportNetwork()
	if err != nil {
		return "", err
	}
	name := strings.TrimSuffix(p.Name, ".prm")
	if format == "bif" {
		return network.FormatBIF(name)
	}
	return network.FormatXMLBIF(name)
}

// exportNetwork learns the CPDs that are not edited, and returns the model as a Bayesian network.
func (c *completedModel) exportNetwork() (*bif.Network, error) {
	if err := unroll.CheckExportable(c.Model); err != nil {
		return nil, err
	}
	for _, cpd := range c.Model.CPDs {
		if slices.Contains(c.edited, cpd.Table) {
			if err := c.checkCPDColumns(cpd); err != nil {
				return nil, err
			}
		}
	}
	estimates, _, err := c.unrolled.Learn(c.listUnedited())
	if err != nil {
		return nil, err
	}
	return c.unrolled.ExportNetwork(estimates)
}
