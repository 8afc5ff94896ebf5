module registry-check

go 1.26.0

require (
	github.com/danielgtaylor/huma/v2 v2.40.0
	github.com/modelcontextprotocol/registry v1.8.14
)
