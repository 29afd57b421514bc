package chart

import (
	"strings"
)

// What a chart's templates may call, in Helm 3 and 4 with sprig 3.3. A function that is in neither list is unknown,
// and a chart that names one gets no proof.
//
// Only a pure run of helm is cached. To prove one pure, helm gets a copy of the chart that fails where it would draw a
// random value, read the clock or ask the network. A call that is never reached does no harm. If the copy fails, helm
// runs the chart itself, and for ten minutes no copy of that chart is tried.
const (
	// impureFunctions can give two results for the same arguments. The date functions take anything but a time for now,
	// and keys and values follow the order of a map.
	impureFunctions = `
		ago date date_in_zone dateInZone durationRound htmlDate htmlDateInZone now
		randAlpha randAlphaNum randAscii randBytes randInt randNumeric shuffle uuidv4
		bcrypt encryptAES htpasswd genPrivateKey genCA genCAWithKey
		genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey
		getHostByName keys values`

	// pureFunctions starts with Go's keywords and functions, and then has Helm's and sprig's. Lookup finds nothing,
	// since helm template has no cluster. Tpl is as pure as its text, so it is in neither list.
	pureFunctions = `
		block break continue define else end false if nil range template true with
		and eq ge gt html index js le len lt ne not or print printf println slice urlquery

		include required lookup fromJsonArray fromToml fromYaml fromYamlArray mustToToml mustToYaml toToml toYaml toYamlPretty
		mustToDuration durationDays durationHours durationMicroseconds durationMilliseconds durationMinutes
		durationNanoseconds durationRoundTo durationSeconds durationTruncateTo durationWeeks

		date_modify dateModify duration must_date_modify mustDateModify mustToDate toDate unixEpoch
		abbrev abbrevboth camelcase cat contains hasPrefix hasSuffix hello indent initials kebabcase lower nindent nospace
		plural quote repeat replace snakecase squote substr swapcase title toString trim trimall trimAll trimPrefix
		trimSuffix trunc untitle upper wrap wrapWith join sortAlpha split splitList splitn toStrings
		adler32sum sha1sum sha256sum sha512sum b32dec b32enc b64dec b64enc buildCustomCert decryptAES derivePassword
		add add1 add1f addf atoi biggest ceil div divf float64 floor int int64 max maxf min minf mod mul mulf round seq sub
		subf toDecimal until untilStep
		all any coalesce compact deepCopy deepEqual default empty fail fromJson kindIs kindOf mustCompact mustDeepCopy
		mustFromJson mustToJson mustToPrettyJson mustToRawJson ternary toJson toPrettyJson toRawJson typeIs typeIsLike typeOf
		base clean dir ext isAbs osBase osClean osDir osExt osIsAbs semver semverCompare urlJoin urlParse
		dict dig get hasKey merge mergeOverwrite mustMerge mustMergeOverwrite omit pick pluck set unset
		append chunk concat first has initial last list prepend push rest reverse tuple uniq without mustAppend mustChunk
		mustFirst mustHas mustInitial mustLast mustPrepend mustPush mustRest mustReverse mustSlice mustUniq mustWithout
		regexFind regexFindAll regexMatch regexQuoteMeta regexReplaceAll regexReplaceAllLiteral regexSplit mustRegexFind
		mustRegexFindAll mustRegexMatch mustRegexReplaceAll mustRegexReplaceAllLiteral mustRegexSplit`
)

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}
