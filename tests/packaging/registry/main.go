// Checks the server.json on stdin against the schema that the MCP registry's API derives from its own types.
// The registry's `mcp-publisher validate` cannot serve, since it asks the live registry.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	api "github.com/modelcontextprotocol/registry/pkg/api/v0"
	"github.com/modelcontextprotocol/registry/pkg/model"
)

func main() {
	log.SetFlags(0)
	var server map[string]any
	if err := json.NewDecoder(os.Stdin).Decode(&server); err != nil {
		log.Fatal(err)
	}
	if faults := huma.NewModelValidator().Validate(reflect.TypeFor[api.ServerJSON](), server); faults != nil {
		log.Fatal(errors.Join(faults...))
	}
	if server["$schema"] != model.CurrentSchemaURL {
		log.Fatalf("$schema is not %s", model.CurrentSchemaURL)
	}
}
