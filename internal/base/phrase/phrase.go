// Package phrase helps to put a sentence together.
package phrase

// When returns text if the condition holds, else "".
func When(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Unless returns text if the condition does not hold, else "".
func Unless(condition bool, text string) string { return When(!condition, text) }
