// Package redact removes secrets from text that a cloud wrote. Clouds quote
// requests in their errors: encoded, escaped, and cut off anywhere.
package redact

import (
	"encoding/base64"
	"encoding/json"
	"strings"
)

const (
	// window is the shortest piece of a long secret that is removed.
	window = 12
	// limit bounds the result, which ends up in conditions and events.
	limit = 1024
)

// Text returns text on one line of bounded length, without the secrets or any
// long piece of them, whether plain, JSON-escaped or in base64.
func Text(text string, secrets ...string) string {
	if text == "" {
		return ""
	}
	// A secret that straddles the limit must still be recognized.
	text = text[:min(len(text), limit+window)]
	masked := make([]bool, len(text))
	for _, secret := range secrets {
		for _, form := range forms(secret) {
			mask(masked, text, form)
		}
	}
	var out strings.Builder
	for i := range min(len(text), limit) {
		switch {
		case !masked[i]:
			out.WriteByte(text[i])
		case i == 0 || !masked[i-1]:
			out.WriteString("(hidden)")
		}
	}
	return strings.Join(strings.Fields(strings.ToValidUTF8(out.String(), "")), " ")
}

func mask(masked []bool, text, form string) {
	size := min(len(form), window)
	pieces := make(map[string]bool, len(form))
	for i := 0; i+size <= len(form); i++ {
		pieces[form[i:i+size]] = true
	}
	for i := 0; i+size <= len(text); i++ {
		if pieces[text[i:i+size]] {
			for j := range size {
				masked[i+j] = true
			}
		}
	}
}

func forms(secret string) []string {
	// Anything shorter would match all over ordinary words.
	if len(secret) < 4 {
		return nil
	}
	once := escape(secret)
	found := []string{secret, once, escape(once), base64.StdEncoding.EncodeToString([]byte(secret))}
	// Inside a longer base64 text the secret starts at any of three offsets.
	for offset := range 3 {
		if rest := secret[offset:]; len(rest) >= 6 {
			found = append(found, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
		}
	}
	return found
}

func escape(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted[1 : len(quoted)-1])
}
