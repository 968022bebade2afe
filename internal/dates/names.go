package dates

import "strings"

// monthByName has the names and abbreviations of English, German, French, Spanish, Italian, Portuguese and Dutch.
var monthByName = func() map[string]int {
	months := map[string]int{}
	for i, names := range []string{
		"jan january januar jän jänner janv janvier ene enero gen gennaio janeiro januari",
		"feb february februar févr février febrero febbraio fev fevereiro februari",
		"mar march mär mrz märz mars marzo março mrt maart",
		"apr april avr avril abr abril aprile",
		"may mai mayo mag maggio maio mei",
		"jun june juni juin junio giu giugno junho",
		"jul july juli juil juillet julio lug luglio julho",
		"aug august août ago agosto augustus",
		"sep sept september septembre septiembre set settembre setembro",
		"oct october okt oktober octobre octubre ott ottobre out outubro",
		"nov november novembre noviembre novembro",
		"dec december dez dezember déc décembre dic diciembre dicembre dezembro",
	} {
		for name := range strings.FieldsSeq(names) {
			months[name] = i + 1
		}
	}
	return months
}()

// ignoredWords are weekdays, ordinal suffixes and connectives.
var ignoredWords = strings.Fields(`t mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday
	montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche
	lunes martes miércoles jueves viernes sábado domingo lunedì martedì mercoledì giovedì venerdì sabato domenica
	segunda terça quarta quinta sexta feira maandag dinsdag woensdag donderdag vrijdag zaterdag zondag
	st nd rd th er of at de um à utc gmt dst 年 月 日 년 월 일`)

// zoneHours has the offsets of the zone names that RFC 5322 defines.
var zoneHours = map[string]int{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
