package remote

import (
	"net/http"
	"strings"
)

// validator is how a server can say that a kept body is still right. The zero validator is none.
type validator struct {
	// Place is a fingerprint of the URL that gave the body, after redirects. Another URL may use the same ETag or date.
	Place          string
	ETag, Modified string
}

func placeOf(request *http.Request) string { return fingerprint(request.URL.String()) }

func validatorOf(response *http.Response) validator {
	header := response.Header
	if strings.Contains(strings.ToLower(strings.Join(header.Values("Cache-Control"), ",")), "no-store") {
		return validator{}
	}
	found := validator{Place: placeOf(response.Request), ETag: header.Get("ETag"), Modified: header.Get("Last-Modified")}
	// A poor date spoils the ETag too, since a file server makes that of the date and the size.
	if found.Modified == "" && found.ETag != "" || changesWithTheFile(found.Modified, header.Get("Date")) {
		return found
	}
	return validator{}
}

// changesWithTheFile is false for a date that the file's next version could have too: the current second, or one in
// 2000 or before, as reproducible builds set it. Servers such as nginx make the ETag of that date.
func changesWithTheFile(lastModified, date string) bool {
	// A reproducible build gives all files one date, such as the start of 1970, 1980 or 2000.
	const lastFixedYear = 2000
	modified, modifiedErr := http.ParseTime(lastModified)
	sent, sentErr := http.ParseTime(date)
	// Dates have whole seconds. A file that is sent in the second of its change could change again under the same date.
	return modifiedErr == nil && sentErr == nil && modified.Before(sent) && modified.Year() > lastFixedYear
}

func (v validator) isConfirmedBy(response *http.Response) bool {
	return response.StatusCode == http.StatusNotModified && v.Place == placeOf(response.Request)
}

// revalidating sends a validator with the one request that it is for.
type revalidating struct {
	client *Client
	known  validator
}

func (t revalidating) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.known.Place != placeOf(request) {
		return t.client.send(request)
	}
	conditional := request.Clone(request.Context())
	if t.known.ETag != "" {
		conditional.Header.Set("If-None-Match", t.known.ETag)
		return t.client.send(conditional)
	}
	conditional.Header.Set("If-Modified-Since", t.known.Modified)
	response, err := t.client.send(conditional)
	if err != nil || response.StatusCode != http.StatusNotModified || response.Header.Get("Last-Modified") == t.known.Modified {
		return response, err
	}
	// A server also says "not modified" of an older file that has been put back. Only the same date rules that out.
	_ = response.Body.Close()
	return t.client.send(request)
}
