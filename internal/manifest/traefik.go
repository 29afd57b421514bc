package manifest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// clause is a part of a Traefik rule with no ||. What it leaves empty is open.
type clause struct {
	host string
	RouteMatch
}

func traefikRules(spec map[string]any) []RouteRule {
	var rules []RouteRule
	for _, text := range Texts(spec, "routes.*.match") {
		for _, next := range readTraefik(text) {
			next.Path = cmp.Or(next.Path, "/")
			rules = append(rules, newRule([]string{next.host}, next.RouteMatch))
		}
	}
	return rules
}

// readTraefik returns the alternatives of a rule. Traefik reads it as a Go expression too, and makes no route of one that is none.
func readTraefik(text string) []clause {
	expression, err := parser.ParseExpr(strings.ReplaceAll(text, "\n", " "))
	if err != nil {
		return nil
	}
	return alternatives(expression)
}

func alternatives(expression ast.Expr) []clause {
	switch node := expression.(type) {
	case *ast.ParenExpr:
		return alternatives(node.X)
	case *ast.CallExpr:
		return matcher(node)
	case *ast.BinaryExpr:
		// An author chooses how large the product is. Past this, either side counts alone, which only takes more requests.
		const most = 256
		left, right := alternatives(node.X), alternatives(node.Y)
		if node.Op == token.LOR || len(left)*len(right) > most {
			return append(left, right...)
		}
		return product(left, right)
	}
	// A negation lets ordinary requests pass.
	return []clause{{}}
}

func product(left, right []clause) []clause {
	var both []clause
	for _, a := range left {
		for _, b := range right {
			joined := a
			if IsAnyHost(a.host) {
				joined.host = cmp.Or(b.host, a.host)
			}
			if len(b.Path) > len(a.Path) {
				joined.Path, joined.IsPattern = b.Path, b.IsPattern
			}
			if b.Header != "" {
				// A digest keeps a long chain of headers from being copied at each link.
				joined.Header = fmt.Sprintf("%x", sha256.Sum256([]byte(a.Header+b.Header)))
			}
			both = append(both, joined)
		}
	}
	return both
}

// matcher reads one call, such as Host(`a`). In Traefik 2 it may have several hosts or paths.
func matcher(call *ast.CallExpr) []clause {
	var name string
	if function, isNamed := call.Fun.(*ast.Ident); isNamed {
		name = strings.ToLower(function.Name)
	}
	var arguments []string
	for _, argument := range call.Args {
		if written, isLiteral := argument.(*ast.BasicLit); isLiteral {
			text, _ := strconv.Unquote(written.Value) // A number gives "".
			arguments = append(arguments, text)
		}
	}
	var clauses []clause
	for _, argument := range arguments {
		switch {
		case name == "hostregexp" || name == "hostsniregexp":
			clauses = append(clauses, clause{host: "(" + argument + ")"})
		case strings.HasPrefix(name, "host"):
			clauses = append(clauses, clause{host: argument})
		case strings.HasPrefix(name, "path"):
			clauses = append(clauses, clause{RouteMatch: pathPattern(argument)})
		}
	}
	if len(clauses) > 0 {
		return clauses
	}
	if strings.HasPrefix(name, "header") || strings.HasPrefix(name, "query") {
		return []clause{{RouteMatch: RouteMatch{Header: strings.Join(slices.Insert(arguments, 0, name), " ") + ";"}}}
	}
	return []clause{{}}
}
