package verify

import "github.com/tidwall/gjson"

func telegramType(r *Request) (name string) {
	if isJSON(r) {
		gjson.ParseBytes(r.Body).ForEach(func(key, _ gjson.Result) bool {
			if key.Str != "update_id" {
				name = key.Str
			}
			return name == ""
		})
	}
	return name
}
