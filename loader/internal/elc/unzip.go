package elc

import (
	"bytes"
	"strings"
)

// Unzip returns the content of a file that is in memory, unzipped if its name
// says that it is zipped.
func Unzip(name string, data []byte) ([]byte, error) {
	if !strings.HasSuffix(name, ".gz") {
		return data, nil
	}
	return readAll(name, bytes.NewReader(data), int64(len(data)))
}
