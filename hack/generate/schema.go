package main

import (
	"encoding/json"

	"github.com/kustomize-preview/kustomize-preview/internal/application"
	"github.com/kustomize-preview/kustomize-preview/internal/preview/supply"
)

type schema = map[string]any

// A placeholder may stand for a value of any type, so every scalar may be a string.
func scalar(help string, types ...string) schema {
	return schema{"description": help, "type": append(types, "string", "null")}
}

func anyScalar() schema { return schema{"type": []string{"string", "number", "boolean", "null"}} }

func listOrOne(help string) schema {
	return schema{"description": help, "type": []string{"array", "string", "null"}, "items": anyScalar()}
}

// parametersSchema returns the JSON Schema of a parameters file.
func parametersSchema() (string, error) {
	properties := schema{}
	for _, d := range application.Definitions() {
		property := anyScalar()
		switch shape := d.FileShape(); {
		case d.Name == application.FileParameter:
			continue
		case d.Name == "services":
			property = schema{"type": []string{"object", "string", "null"}, "additionalProperties": serviceSchema()}
		case d.Name == "setup":
			property = schema{"type": []string{"array", "string", "null"}, "items": stepSchema()}
		case shape == application.ShapeYAML:
			property = schema{}
		case shape == application.ShapeCommas:
			property = listOrOne("")
		case shape == application.ShapeArray:
			property = schema{"type": []string{"array", "null"}, "items": anyScalar()}
		case shape == application.ShapeMap:
			property = schema{"type": []string{"object", "null"}, "additionalProperties": anyScalar()}
		case d.ItemType() == "boolean":
			property = scalar("", "boolean")
		}
		property["description"], properties[d.Name] = d.Help, property
	}
	text, err := json.MarshalIndent(schema{
		"$schema": "http://json-schema.org/draft-07/schema#", "$id": application.SchemaURL, "title": "Parameters of kustomize-preview",
		"type": []string{"object", "null"}, "additionalProperties": false, "properties": properties,
	}, "", "  ")
	return string(text) + "\n", err
}

func serviceSchema() schema {
	var rules []schema
	for _, name := range supply.TypeNames() {
		rules = append(rules, schema{
			"if":   schema{"properties": schema{"type": schema{"const": name}}},
			"then": schema{"propertyNames": schema{"enum": supply.TypeNamed(name).Options()}},
		})
	}
	return schema{"type": "object", "required": []string{"type"}, "additionalProperties": false, "allOf": rules, "properties": schema{
		"type":      schema{"anyOf": []schema{{"enum": supply.TypeNames()}, {"type": "string", "pattern": `\$`}}},
		"version":   scalar("A tag of the type's image. A change starts it empty.", "number"),
		"image":     scalar("An image of the same server, in place of the type's."),
		"port":      scalar("The port, in place of the usual one.", "integer"),
		"user":      scalar("The user's name. A change starts it empty."),
		"database":  scalar("The database's name, or RabbitMQ's virtual host. A change starts it empty."),
		"buckets":   listOrOne("The buckets to make."),
		"storage":   scalar("The size of its volume; the default is 1Gi. A change starts it empty."),
		"runAsUser": scalar("Its uid, or none to leave that to the cluster.", "integer"),
		"replaces":  listOrOne("Production's hosts that become its name, or the instance of a SQL proxy."),
	}}
}

func stepSchema() schema {
	return schema{
		"type": "object", "additionalProperties": false,
		"oneOf": []schema{{"required": []string{"job"}}, {"required": []string{"in", "run"}}},
		"properties": schema{
			"job":       scalar("The name of a Job or a hook of the render."),
			"in":        scalar("The workload whose image and settings the command gets, as Kind/name."),
			"container": scalar("Which of its containers."),
			"run":       schema{"description": "The command and its arguments.", "type": "array", "minItems": 1, "items": anyScalar()},
			"once":      scalar("Does not run it again after it has succeeded.", "boolean"),
		},
	}
}
