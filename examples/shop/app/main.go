// Shop is a small application with a database: it lists what is for sale.
package main

import (
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"log"
	"net/http"
	"os"
	"time"

	_ "github.com/lib/pq"
)

//go:embed migrations/*.sql
var migrations embed.FS

func main() {
	db, err := sql.Open("postgres", os.Getenv("DATABASE_URL"))
	if err == nil {
		err = run(db, append(os.Args, "serve")[1])
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(db *sql.DB, command string) error {
	switch command {
	case "serve":
		return serve(db)
	case "migrate":
		return migrate(db)
	case "seed":
		_, err := db.Exec("insert into products (name) values ('Teapot'), ('Kettle')")
		return err
	case "send-invoices", "purge-cdn":
		log.Printf("%s: a real shop would now reach its customers", command)
		return nil
	}
	return fmt.Errorf("there is no command %q", command)
}

// migrate applies each file once, in the order of their names.
func migrate(db *sql.DB) error {
	if _, err := db.Exec("create table if not exists migrations (name text primary key)"); err != nil {
		return err
	}
	names, err := fs.Glob(migrations, "migrations/*.sql")
	for _, name := range names {
		if err := apply(db, name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return err
}

func apply(db *sql.DB, name string) error {
	statements, err := migrations.ReadFile(name)
	if err != nil {
		return err
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	err = tx.QueryRow("insert into migrations values ($1) on conflict do nothing returning name", name).Scan(&name)
	if errors.Is(err, sql.ErrNoRows) {
		return tx.Rollback()
	}
	if err == nil {
		_, err = tx.Exec(string(statements))
	}
	if err != nil {
		return errors.Join(err, tx.Rollback())
	}
	log.Print("applying ", name)
	return tx.Commit()
}

const page = `<!doctype html>
<title>Shop</title>
<ul>{{range .}}<li>{{.}}</li>{{end}}</ul>
<form action="/add" method="post"><input name="name"> <button>Add</button></form>
`

func serve(db *sql.DB) error {
	// Like most applications, it does not start without its schema.
	if _, err := products(db); err != nil {
		return err
	}
	list := template.Must(template.New("").Parse(page))
	http.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		names, err := products(db)
		if err == nil {
			err = list.Execute(w, names)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	http.HandleFunc("POST /add", func(w http.ResponseWriter, r *http.Request) {
		if _, err := db.Exec("insert into products (name) values ($1)", r.FormValue("name")); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	return (&http.Server{Addr: "127.0.0.1:3000", ReadHeaderTimeout: time.Minute}).ListenAndServe()
}

func products(db *sql.DB) (names []string, err error) {
	rows, err := db.Query("select name from products order by id")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var name string
		if err := rows.Scan(&name); err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, rows.Err()
}
