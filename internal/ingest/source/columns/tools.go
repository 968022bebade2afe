package columns

// A role is the meaning of a column. Users name roles in --column.
type role string

const (
	urlRole            role = "url"
	titleRole          role = "title"
	htmlRole           role = "html"
	textRole           role = "text"
	markdownRole       role = "markdown"
	labelRole          role = "label"
	probRole           role = "prob"
	taskRole           role = "task"
	dateRole           role = "date"
	statusRole         role = "status"
	contentTypeRole    role = "content_type"
	errorRole          role = "error"
	redirectRole       role = "redirect"
	redirectedFromRole role = "redirected_from"
	finalURLRole       role = "final_url"
	aliasRole          role = "alias"
	linksRole          role = "links"
	anchorsRole        role = "anchors"
	originRole         role = "origin"
	destinationRole    role = "destination"
	anchorRole         role = "anchor"
	strengthRole       role = "prob_rel"
	weightRole         role = "weight"
	typeRole           role = "type"
)

// multiColumnRoles take every matching header of a tool instead of the first.
var multiColumnRoles = []role{anchorRole, linksRole, anchorsRole}

// tool describes the columns that one program exports. Headers are separated by "|", in order of preference,
// and compared after table.FoldName. A header with a dot is also a path into nested JSON.
type tool struct {
	name string
	// signature has the conditions under which the entry applies: the file has one header of each element.
	signature []string
	headers   map[role]string
	// hasOpaqueKeys is true if the url column is an identifier, which need not be unique across files.
	hasOpaqueKeys bool
	// listsResources is true if the rows of links include images and scripts, which the type column distinguishes.
	listsResources bool
	// exportsLabels is true if the file is expected to have a label column, whose name the user may have chosen.
	exportsLabels bool
	// labelSeparator joins several labels in one cell.
	labelSeparator string
}

// tools lists the known exports. The first applicable entry that has a header for a role assigns that role.
var tools = []tool{
	{
		name:      "Screaming Frog pages, localized",
		signature: []string{screamingFrogAddresses, screamingFrogStatuses + "|" + screamingFrogTitles + "|H1-1"},
		headers: map[role]string{
			urlRole:         screamingFrogAddresses,
			statusRole:      screamingFrogStatuses,
			titleRole:       screamingFrogTitles,
			contentTypeRole: "Inhaltstyp|Tipo de contenido|Type de contenu|Tipo di contenuto|Tipo de conteúdo|Inhalt|Contenido|Contenu|Contenuto",
			redirectRole: "Umleitungs-URL|Weiterleitungs-URL|URL de redirección|URL de redirection|URL di reindirizzamento|" +
				"URL de redirecionamento",
		},
	},
	{
		name:      "Screaming Frog pages, in old versions",
		signature: []string{"Title 1"},
		headers:   map[role]string{contentTypeRole: "Content Type|Content"},
	},
	{
		name:           "Screaming Frog links",
		signature:      []string{"Source|From", "Destination"},
		headers:        map[role]string{anchorRole: "Anchor|Anchor Text|Link Text|Alt Text|Ancrage|Ancre|Texte Alt"},
		listsResources: true,
	},
	{
		name:      "Screaming Frog links, localized",
		signature: []string{"Quelle|Fuente|Origine|Sorgente|Fonte", "Ziel|Destino|Destinazione", "Typ|Tipo"},
		headers: map[role]string{
			originRole:      "Quelle|Fuente|Origine|Sorgente|Fonte",
			destinationRole: "Ziel|Destino|Destinazione",
			typeRole:        "Typ|Tipo",
			anchorRole:      "Anker|Ankertext|Ancla|Ancora|Ancoraggio|Alt-Text|Texto ALT|Testo Alt",
		},
		listsResources: true,
	},
	{
		name:      "Crawl4AI",
		signature: []string{"redirected_url|cleaned_html|markdown.raw_markdown|markdown_v2.raw_markdown|links.internal.href"},
		headers: map[role]string{
			markdownRole: "markdown.raw_markdown|markdown_v2.raw_markdown",
			finalURLRole: "redirected_url",
			linksRole:    "links.internal.href|links.external.href",
			anchorsRole:  "links.internal.text|links.external.text",
		},
	},
	{
		name:    "advertools",
		headers: map[role]string{linksRole: "links_url", anchorsRole: "links_text", redirectedFromRole: "redirect_urls"},
	},
	{
		name:    "lists of link objects",
		headers: map[role]string{linksRole: "links.href|links.url", anchorsRole: "links.text"},
	},
	{
		name:    "WordPress",
		headers: map[role]string{titleRole: "title.rendered", textRole: "content.rendered"},
	},
	{
		name: "common headers",
		headers: map[role]string{
			urlRole:            addressHeaders,
			titleRole:          "title|Title 1|page_title|headline",
			htmlRole:           "html|raw_html|body_html|html_content|page_source|cleaned_html",
			textRole:           "text|body_text|full_text|plain_text|body|content|contents|message|page_content",
			markdownRole:       "markdown",
			labelRole:          "label|labels|class",
			probRole:           "prob|probability",
			taskRole:           "task",
			dateRole:           "date",
			statusRole:         "status_code|http_status|http_status_code|status",
			contentTypeRole:    "content_type|mime_type|mime|resp_headers_content-type",
			errorRole:          "error|errors|error_message",
			redirectRole:       "redirect|redirect_url|redirect_uri",
			redirectedFromRole: "redirected_from",
			finalURLRole:       "final_url|loaded_url",
			aliasRole:          "alias_url",
			linksRole:          "links",
			anchorsRole:        "anchors",
			originRole:         "origin|source|source_url|from|from_url|src|citing",
			destinationRole:    "destination|destination_url|target|target_url|to|to_url|dst|dest|cited",
			anchorRole:         "anchor|anchor_text|link_text|alt_text",
			strengthRole:       "prob_rel|strength",
			weightRole:         "weight",
			typeRole:           "type",
		},
	},
	{
		name:      "Firecrawl, without the requested URL",
		signature: []string{"metadata.statusCode"},
		headers:   map[role]string{urlRole: "metadata.sourceURL|metadata.url"},
	},
	{
		name:      "Firecrawl",
		signature: []string{"metadata.sourceURL|metadata.statusCode"},
		headers: map[role]string{
			urlRole:         "metadata.sourceURL",
			aliasRole:       "metadata.url",
			statusRole:      "metadata.statusCode|metadata.pageStatusCode",
			contentTypeRole: "metadata.contentType",
			errorRole:       "metadata.error|metadata.pageError",
			linksRole:       "linksOnPage",
		},
	},
	{
		name:    "Apify",
		headers: map[role]string{finalURLRole: "crawl.loadedUrl", statusRole: "crawl.httpStatusCode", contentTypeRole: "crawl.contentType"},
	},
	{
		name:      "Firecrawl, Crawl4AI and Apify",
		signature: []string{"metadata.sourceURL|crawl.loadedUrl|markdown"},
		headers:   map[role]string{titleRole: "metadata.title"},
	},
	{
		name:    "nested responses",
		headers: map[role]string{statusRole: "response.status_code|response.status"},
	},
	{
		name:      "Browsertrix",
		signature: []string{"ts", "loadState|seed|mime"},
		headers:   map[role]string{dateRole: "ts"},
	},
	{
		name:      "Label Studio",
		signature: []string{"annotations|annotation_id", "data|lead_time"},
		headers: map[role]string{
			urlRole:   "data.url",
			titleRole: "data.title",
			htmlRole:  "data.html",
			textRole:  "data.text|data.body|data.content|data.review",
			labelRole: "annotations.result.value.choices|annotations.result.value.taxonomy|sentiment|choice|choices|category|topic|taxonomy|intent",
		},
		exportsLabels: true,
	},
	{
		name:           "doccano",
		signature:      []string{"text", "label", "Comments"},
		labelSeparator: "#",
	},
	{
		name:          "other keys",
		headers:       map[role]string{urlRole: "key|id|doc_id|document_id|page_id|link|permalink"},
		hasOpaqueKeys: true,
	},
}

const (
	addressHeaders = "url|address|uri|page_url"

	screamingFrogAddresses = "Adresse|Dirección|Indirizzo|Endereço"
	screamingFrogTitles    = "Titel 1|Título 1|Titre 1|Titolo 1"
	screamingFrogStatuses  = "Status-Code|Código de respuesta|Código de estado|Code HTTP|Code de statut|Code de réponse|" +
		"Codice di stato|Codice di risposta|Código de status|Código de resposta"

	// summaryHeaders together form the text of a page that has no body.
	summaryHeaders = "Meta Description 1|meta_description|meta_desc|Meta-Beschreibung 1|Meta descripción 1|Meta descrizione 1|" +
		"description|summary|abstract|Meta Keywords 1|h1|H1-1|H1-2|h2|H2-1|H2-2"

	// hyperlinkTypes are the values of a type column for links that a user can follow: Screaming Frog's, and Gephi's.
	hyperlinkTypes = "Hyperlink|AHREF|HREF|Hyperlien|Lien hypertexte|Hipervínculo|Hiperenlace|Hiperlink|Collegamento ipertestuale|" +
		"Link ipertestuale|Directed|Undirected|Mutual"
)
