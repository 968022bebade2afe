package source

import (
	"slices"
	"strings"
	"testing"
)

// checkLabels compares the labels of files, as url=class and sorted, with the space-separated expected.
func checkLabels(t *testing.T, files Files, expected string) {
	t.Helper()
	batch, err := readBatch(t, files)
	var labels []string
	for _, label := range batch.Labels {
		labels = append(labels, strings.TrimPrefix(label.URL, "https://a.example/")+"="+label.Class)
	}
	slices.Sort(labels)
	if actual := strings.Join(labels, " "); err != nil || actual != expected {
		t.Errorf("actual %s, %v; expected %s", actual, err, expected)
	}
}

func TestLabellingToolExportsGiveEachLabel(t *testing.T) {
	for name, expected := range map[string]string{
		"label-studio.csv": "11=recipe 12=product 12=recipe 13=product",
		"doccano.csv":      "1=recipe 2=product 2=recipe 3=product",
		"labels-two.csv":   "pan=product pot=product pot=recipe soup=product soup=recipe stew=recipe",
	} {
		checkLabels(t, newFiles("testdata/"+name), expected)
	}
	checkRecords(t, newFiles("testdata/fasttext.txt"), "page fasttext.txt:1 text=chop the leeks", "page fasttext.txt:2 text=steel pan",
		"label fasttext.txt:1 recipe 1", "label fasttext.txt:2 product 1", "label fasttext.txt:2 sale 1")
	checkLabels(t, writeFile(t, "no label here\n__label__a x\ny __label__b\n"), "f:2=a f:3=b")
	checkLabels(t, writeFile(t, "id,text,label,Comments\n1,x,a#b,\n2,y,C#,\n"), "1=a 1=b 2=C#")
	checkLabels(t, writeFile(t, "annotation_id,id,lead_time,sentiment,text\n7,1,2.5,Positive,x\n"), "1=Positive")
	checkContent(t, writeFile(t, "annotation_id,id,lead_time,genre,text\n7,1,2.5,a,x\n"), "page 1 text=x", "note f: found no labels in this export; name their")
}

func TestLabelStudioJSONUsesCompletedAnnotationsOnly(t *testing.T) {
	checkContent(t, writeFile(t, `[
		{"id":1,"data":{"text":"x"},"predictions":[{"result":[{"value":{"choices":["p"]}}]}],"annotations":[
			{"was_cancelled":true,"result":[{"value":{"choices":["c"]}}]},
			{"result":[{"value":{"choices":["a","b, c"]}}]}, {"result":[{"value":{"choices":["a"]}}]}]},
		{"id":2,"data":{"text":"y"},"annotations":[]}]`),
		"page 1 text=x", "page 2 text=y", "label 1 a 1", "label 1 b, c 1")
	checkLabels(t, writeFile(t, `[{"id":1,"data":{"text":"x"},"annotations":[{"result":[{"value":{"taxonomy":[["a","b"],["c"]]}}]}]}]`), "1=a/b 1=c")
}

func TestListSyntaxInACellGivesSeveralLabels(t *testing.T) {
	for cell, expected := range map[string]string{
		`["a", "b"]`: "1=a 1=b", `['a', "b"]`: "1=a 1=b", `['a' 'b']`: "1=a 1=b", `('a',)`: "1=a", `{a,b}`: "1=a 1=b", "a\nb": "1=a 1=b", `[]`: "",
		`[{"taxonomy": [["a", "b"]]}]`: "1=a/b", `[draft]`: "1=[draft]", `(0, 10]`: "1=(0, 10]", "C#": "1=C#", "over 10,000": "1=over 10,000",
		`c("a", "b")`: "1=a 1=b", `[u'a', u'b']`: "1=a 1=b", "set()": "", "()": "", "character(0)": "", "#a #b": "1=#a 1=#b",
		"Food (fresh, frozen)": "1=Food (fresh, frozen)", "(blank)": "", "#WERT!": "", "#¡DIV/0!": "", "#N/D": "",
	} {
		checkLabels(t, writeFile(t, "url,label\n1,\""+strings.ReplaceAll(cell, `"`, `""`)+"\"\n"), expected)
	}
	checkError(t, writeFile(t, `{"id":1,"text":"x","label":[[0,1,"PER"]]}`), `f:1: the label "[[0,1,\"PER\"]]" is structured data`)
}

func TestAmbiguousLabelCellNeedsTheSeparatorOption(t *testing.T) {
	files := writeFile(t, "url,label\n1,a\n2,\"a, b\"\n")
	checkError(t, files, `f:3: the label "a, b" may be one class or several; split such cells with --label-separator ','`)
	files.Choices.LabelSeparators = []string{","}
	checkLabels(t, files, "1=a 2=a 2=b")
	files.Choices.LabelSeparators = []string{"none"}
	checkLabels(t, files, "1=a 2=a, b")
	checkError(t, writeFile(t, "url,label\n1,a|b\n"), "--label-separator '|'")
	checkError(t, writeFile(t, "url,label\n1,\"Arts, Crafts\"\n2,Toys\n"), "--label-separator ','")
	checkError(t, writeFile(t, "url,label\n1,a#b\n"), "--label-separator '#'")
	checkError(t, writeFile(t, "url,label\n1,a、b\n"), "--label-separator '、'")
}

func TestClassesJoinedInOneCellAreNotANewClass(t *testing.T) {
	const classRows = "url,label\n1,a\n2,b\n3,"
	for _, separator := range []string{"，", "；", "、", "\t"} {
		checkLabels(t, writeFile(t, classRows+"a"+separator+"b\n"), "1=a 2=b 3=a 3=b")
	}
	for cell, separator := range map[string]string{"a/b": "/", "a + b": "+", "a & b": "&", "a and b": " and ", "a b": " "} {
		files := writeFile(t, classRows+cell+"\n")
		checkError(t, files, "f:4: the label \""+cell+"\" may be one class or several; split such cells with --label-separator '"+separator+"'")
		files.Choices.LabelSeparators = []string{separator}
		checkLabels(t, files, "1=a 2=b 3=a 3=b")
		files.Choices.LabelSeparators = []string{"none"}
		checkLabels(t, files, "1=a 2=b 3="+cell)
	}
	checkLabels(t, writeFile(t, classRows+"a/c\n4,a & c\n5,a++\n"), "1=a 2=b 3=a/c 4=a & c 5=a++")
	checkLabels(t, writeFile(t, classRows+"[a]\n"), "1=a 2=b 3=a")
	checkLabels(t, writeFile(t, "url,label\n1,{c}\n2,\"{a,b}\"\n"), "1=c 2=a 2=b")
}

func TestPlaceholdersAreCountedAndAreNotClasses(t *testing.T) {
	checkRecords(t, newFiles("testdata/labels-unsure.csv"), "label https://a.example/soup recipe 1", "label https://a.example/pan product 1",
		"skip 2 a placeholder such as ? or - instead of a label")
	checkLabels(t, writeFile(t, "url,label\n1,???\n2,—\n3,#N/A\n4,N/A\n5,-1\n"), "4=N/A 5=-1")
	checkLabels(t, writeFile(t, "url,label\n1,-\n2,+\n"), "1=- 2=+")
}
