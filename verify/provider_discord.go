package verify

import "time"

var discordInteractions = []interactionRule{
	discordInteraction("2", "Discord command"),
	discordInteraction("3", "Discord component"),
	discordInteraction("4", "Discord autocomplete"),
	discordInteraction("5", "Discord modal"),
}

func discordInteraction(kind, name string) interactionRule {
	return interactionRule{
		Interaction: Interaction{Name: name, Deadline: 3 * time.Second},
		marker:      `"token"`,
		when:        parseConditions("body.type=" + kind + " body.token"),
	}
}

var discordNoContent = Reply{Status: 204, Headers: Headers{{"Content-Type", "application/json"}}}

// discordPing serves two products: type 1 is a ping for interactions, but a
// real event for webhook events, whose ping is type 0.
func discordPing(_ *Verifier, r *Request, _ []byte) (Reply, error) {
	switch kind := r.Field("body.type"); {
	case kind == "0":
		return discordNoContent, nil
	case kind == "1" && r.Field("body.event") == "":
		return replyWith("application/json", `{"type":1}`), nil
	default:
		return Reply{}, nil
	}
}

// discordReply returns the reply that tells Discord that an interaction's result is
// deferred.
func discordReply(r *Request) Reply {
	switch r.Field("body.type") {
	case "2", "5": // a command, a modal
		return replyWith("application/json", `{"type":5}`)
	case "3": // a component
		return replyWith("application/json", `{"type":6}`)
	case "4": // autocomplete cannot be deferred
		return replyWith("application/json", `{"type":8,"data":{"choices":[]}}`)
	default:
		return discordNoContent
	}
}
