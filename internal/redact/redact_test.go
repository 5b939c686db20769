package redact

import (
	"encoding/base64"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	const secret = "export TOKEN=\"s3cr3t<&>\"\necho done"
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for name, c := range map[string]struct{ text, want string }{
		"Plain":        {"bad " + secret + "!", "bad (hidden)!"},
		"CutOff":       {"bad " + secret[:15], "bad (hidden)"},
		"Escaped":      {"bad " + escape(secret), "bad (hidden)"},
		"EscapedTwice": {"bad " + escape(escape(secret)), "bad (hidden)"},
		"Base64":       {"bad " + encode(secret), "bad (hidden)"},
		"Short":        {"key k3y5 refused", "key (hidden) refused"},
		"Untouched":    {"no such\n\timage", "no such image"},
		"Long":         {strings.Repeat("x", limit-2) + secret, strings.Repeat("x", limit-2) + "(hidden)"},
	} {
		if got := Text(c.text, secret, "k3y5", ""); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	for _, before := range []string{"", "a", "ab"} {
		if got := Text(encode(before+secret+"tail"), secret); len(got) > len("(hidden)")+12 {
			t.Errorf("inside base64 after %q: got %q", before, got)
		}
	}
}
