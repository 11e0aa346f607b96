package schedrecord

import "bytes"

// These take the place of regular expressions, which read a log ten times more slowly.

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func hasAnyPrefix(text []byte, prefixes []string) bool {
	for _, prefix := range prefixes {
		if hasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f' }

func isWordByte(c byte) bool { return isDigit(c) || c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// skip returns text without the bytes at its start that match.
func skip(text []byte, match func(byte) bool) []byte {
	for len(text) > 0 && match(text[0]) {
		text = text[1:]
	}
	return text
}

// cutNumber reads the number that starts text. It fails if there is none, or it has more than maxDigits.
func cutNumber(text []byte, maxDigits int) (n int64, rest []byte, ok bool) {
	rest = skip(text, isDigit)
	digits := text[:len(text)-len(rest)]
	if len(digits) == 0 || len(digits) > maxDigits {
		return 0, rest, false
	}
	for _, digit := range digits {
		n = n*10 + int64(digit-'0')
	}
	return n, rest, true
}

// cutList returns what is inside the brackets that start text, as in " [4 0]".
func cutList(text []byte) (list []byte, ok bool) {
	inside, ok := bytes.CutPrefix(skip(text, isSpace), []byte("["))
	rest := skip(inside, func(c byte) bool { return isDigit(c) || isSpace(c) })
	return inside[:len(inside)-len(rest)], ok && hasPrefix(rest, "]")
}
