package mailbox

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/index/mail"
)

// Mail programs leave a moved or deleted message in its old folder, with a flag, until they compact that folder.

const deletedReason = "a message that is marked as deleted"

// hasDeletedStatus checks the header flags of Thunderbird, and of mutt and Dovecot.
func hasDeletedStatus(message mail.Raw) bool {
	const expunged, deletedOnServer = 0x8, 0x200000
	status, _ := strconv.ParseUint(message.DecodeField("X-Mozilla-Status"), 16, 32)
	extendedStatus, _ := strconv.ParseUint(message.DecodeField("X-Mozilla-Status2"), 16, 32)
	flags := message.DecodeField("X-Status")
	return status&expunged != 0 || extendedStatus&deletedOnServer != 0 || strings.Contains(flags, "D") && strings.Trim(flags, "ADFT$ ") == ""
}

// maildirTrashFlag matches the info suffix of a file name. Its colon is another character on Windows.
var maildirTrashFlag = regexp.MustCompile(`[:;!]2,[A-Z]*T[A-Za-z]*$`)

func hasMaildirTrashFlag(name string) bool { return maildirTrashFlag.MatchString(path.Base(name)) }

var appleFlags = regexp.MustCompile(`<key>flags</key>\s*<integer>(\d+)`)

func hasAppleDeletedFlag(propertyList []byte) bool {
	const deleted = 1 << 1
	match := appleFlags.FindSubmatch(propertyList)
	if match == nil {
		return false
	}
	flags, _ := strconv.ParseUint(string(match[1]), 10, 64)
	return flags&deleted != 0
}
