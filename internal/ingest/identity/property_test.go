package identity_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// item is a row, message or HTML file. Its marker occurs in no other item.
type item struct {
	number       int
	marker, text string
}

// modelSource is a file or directory that the test edits and imports.
type modelSource struct {
	name, directory string
	items           []item
	lastNumber      int
}

func (s *modelSource) getPath() string { return s.directory + "/" + s.name }

// simulation applies random operations to sources, and tracks the expected content of the database.
type simulation struct {
	fixture
	random  *rand.Rand
	sources []*modelSource
	serial  int
	// expectedTexts contains the last imported text of each marker.
	expectedTexts map[string]string
}

// Sources with one name have colliding keys. crawl.csv has URLs, which are distinct for each source.
var sourceNames = []string{"rows.csv", "inbox.mbox", "site", "ids.csv", "crawl.csv"}

func (s *simulation) generateName(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s%dx", prefix, s.serial)
}

func (s *simulation) insertItem(source *modelSource) {
	source.lastNumber++
	marker := s.generateName("marker")
	text := fmt.Sprintf("the usual words %s %s %s", marker, s.generateName("word"), s.generateName("word"))
	source.items = slices.Insert(source.items, s.random.IntN(len(source.items)+1), item{source.lastNumber, marker, text})
}

func (s *simulation) editSource(source *modelSource) {
	switch index := s.random.IntN(len(source.items)); s.random.IntN(4) {
	case 0:
		s.insertItem(source)
	case 1:
		if len(source.items) > 2 {
			source.items = slices.Delete(source.items, index, index+1)
		}
	case 2:
		source.items[index].text += " " + s.generateName("edit")
	case 3:
		s.random.Shuffle(len(source.items), func(i, j int) { source.items[i], source.items[j] = source.items[j], source.items[i] })
	}
}

func (s *simulation) writeSource(source *modelSource) {
	s.requireNoError(os.RemoveAll(source.getPath()))
	content := map[string]string{"rows.csv": "text\n", "ids.csv": "id,text\n", "crawl.csv": "url,text\n"}[source.name]
	for _, it := range source.items {
		s.expectedTexts[it.marker] = it.text
		switch source.name {
		case "rows.csv":
			content += it.text + "\n"
		case "ids.csv":
			content += fmt.Sprintf("%d,%s\n", it.number, it.text)
		case "crawl.csv":
			content += fmt.Sprintf("https://app.example/#/%s,%s\n", it.marker, it.text)
		case "inbox.mbox":
			content += mboxSeparator + formatMessage(it.marker, it.text) + "\n"
		case "site":
			s.writeFile(fmt.Sprintf("%s/%d.html", source.getPath(), it.number), "<p>"+it.text)
		}
	}
	if content != "" {
		s.writeFile(source.getPath(), content)
	}
}

func (s *simulation) importSources(sources ...*modelSource) {
	args := []string{"as=pages"}
	for _, source := range sources {
		s.writeSource(source)
		args = append(args, source.getPath())
	}
	s.mustImport(args...)
}

func (s *simulation) addSource() {
	source := &modelSource{name: sourceNames[s.random.IntN(len(sourceNames))], directory: s.generateName("directory")}
	for range 2 + s.random.IntN(3) {
		s.insertItem(source)
	}
	s.sources = append(s.sources, source)
	s.writeSource(source)
	if _, err := s.tryImport("as=pages", source.getPath()); err != nil {
		if source.name != "ids.csv" || !strings.Contains(err.Error(), "--key-prefix") {
			s.T.Fatal(err)
		}
		s.mustImport(source.getPath(), "key_prefix="+source.directory+"/")
	}
}

func (s *simulation) applyOperation() {
	first, second := s.sources[s.random.IntN(len(s.sources))], s.sources[s.random.IntN(len(s.sources))]
	switch operation := s.random.IntN(6); {
	case operation == 0:
		s.addSource()
	case operation == 1:
		first.directory = s.generateName("directory")
		s.importSources(first)
	case operation == 2 && first != second:
		s.editSource(first)
		s.editSource(second)
		s.importSources(first, second)
	default:
		s.editSource(first)
		s.editSource(first)
		s.importSources(first)
	}
}

// checkPages checks that each marker is in exactly one page with its last text, and labels that page with the marker.
func (s *simulation) checkPages() {
	const content = "coalesce(text, html, '')"
	s.ExpectRows("SELECT url, class FROM label LEFT JOIN document USING (url) WHERE NOT instr("+content+", class)", "")
	s.ExpectRows("SELECT count(*) FROM document", fmt.Sprint(len(s.expectedTexts)))
	for marker, text := range s.expectedTexts {
		s.ExpectRows("SELECT count(*) FROM document WHERE instr("+content+", ?)", "1", text)
		s.MustQuery("INSERT INTO label (url, class) SELECT url, ?1 FROM document WHERE instr("+content+", ?1)", marker)
	}
}

func TestRandomImportsLoseNoPageAndMoveNoLabel(t *testing.T) {
	for seed := range uint64(25) {
		t.Chdir(t.TempDir())
		s := simulation{fixture: newFixture(t), random: rand.New(rand.NewPCG(seed, 0)), expectedTexts: map[string]string{}}
		for range 4 {
			s.addSource()
		}
		for step := range 20 {
			s.applyOperation()
			s.checkPages()
			if t.Failed() {
				t.Fatalf("seed %d, step %d: %s", seed, step, s.MustQuery(pagesSQL))
			}
		}
	}
}
