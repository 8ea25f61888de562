package debugger

import "testing"

func TestLocalAddress(t *testing.T) {
	for text, want := range map[string]string{
		"localhost:4711": "tcp127.0.0.1:4711", "[::1]:0": "tcp[::1]:0", "./socket": "unix./socket",
		":4711": "", "0.0.0.0:4711": "", "192.0.2.1:4711": "", "name.invalid:4711": "", "4711": "",
	} {
		if network, address, err := localAddress(text); network+address != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %s %s, %v", text, network, address, err)
		}
	}
}
