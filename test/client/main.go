// Client stores a text in each type of service, and reads it back, with the usual library and what a preview gives it.
// GET /TYPE reads, and first stores the parameter text. The parameter password takes the place of the right one.
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/smtp"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go/aws"
	"github.com/aws/aws-sdk-go/aws/credentials"
	"github.com/aws/aws-sdk-go/aws/session"
	"github.com/aws/aws-sdk-go/service/s3"
	_ "github.com/go-sql-driver/mysql"
	_ "github.com/lib/pq"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// client stores the text unless it is "", and returns all that is stored.
type client func(ctx context.Context, address *url.URL, text string) (string, error)

func main() {
	for name, call := range map[string]client{
		"postgres": withPostgres, "mysql": withMySQL, "mongodb": withMongoDB, "redis": withRedis, "rabbitmq": withRabbitMQ, "s3": withS3, "smtp": withSMTP,
	} {
		http.HandleFunc("/"+name, func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := context.WithTimeout(r.Context(), 10*time.Second)
			defer cancel()
			address, err := url.Parse(os.Getenv(strings.ToUpper(name) + "_URL"))
			stored := ""
			if password := r.FormValue("password"); err == nil && password != "" {
				address.User = url.UserPassword(address.User.Username(), password)
			}
			if err == nil {
				stored, err = call(ctx, address, r.FormValue("text"))
			}
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadGateway)
				return
			}
			_, _ = fmt.Fprintf(w, "[%s]", stored)
		})
	}
	http.HandleFunc("/env", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "[%s]", os.Getenv(r.FormValue("name")))
	})
	log.Fatal((&http.Server{Addr: ":8080", ReadHeaderTimeout: time.Minute}).ListenAndServe())
}

func withPostgres(ctx context.Context, address *url.URL, text string) (string, error) {
	if text != "" {
		address.RawQuery = "sslmode=require"
	}
	return withSQL(ctx, "postgres", address.String(), "insert into notes values ($1)", text)
}

func withMySQL(ctx context.Context, address *url.URL, text string) (string, error) {
	return withSQL(ctx, "mysql", fmt.Sprintf("%s@tcp(%s)%s", address.User, address.Host, address.Path), "insert into notes values (?)", text)
}

func withSQL(ctx context.Context, driver, source, insert, text string) (stored string, err error) {
	db, err := sql.Open(driver, source)
	if err != nil {
		return "", err
	}
	defer func() { _ = db.Close() }()
	if _, err = db.ExecContext(ctx, "create table if not exists notes (note text)"); err == nil && text != "" {
		_, err = db.ExecContext(ctx, insert, text)
	}
	if err == nil {
		err = db.QueryRowContext(ctx, "select coalesce(max(note), '') from notes").Scan(&stored)
	}
	return stored, err
}

// withMongoDB writes in a transaction, which needs a replica set.
func withMongoDB(ctx context.Context, address *url.URL, text string) (string, error) {
	connection, err := mongo.Connect(options.Client().ApplyURI(address.String()))
	if err != nil {
		return "", err
	}
	defer func() { _ = connection.Disconnect(ctx) }()
	notes := connection.Database(address.Path[1:]).Collection("notes")
	if text != "" {
		err = connection.UseSession(ctx, func(ctx context.Context) error {
			_, err := mongo.SessionFromContext(ctx).WithTransaction(ctx, func(ctx context.Context) (any, error) { return notes.InsertOne(ctx, bson.M{"note": text}) })
			return err
		})
	}
	var stored struct{ Note string }
	if err == nil {
		err = notes.FindOne(ctx, bson.M{}).Decode(&stored)
	}
	return stored.Note, unless(mongo.ErrNoDocuments, err)
}

func unless(harmless, err error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}

func withRedis(ctx context.Context, address *url.URL, text string) (string, error) {
	settings, err := redis.ParseURL(address.String())
	if err != nil {
		return "", err
	}
	connection := redis.NewClient(settings)
	defer func() { _ = connection.Close() }()
	if text != "" {
		err = connection.Set(ctx, "note", text, 0).Err()
	}
	stored, readErr := connection.Get(ctx, "note").Result()
	return stored, errors.Join(err, unless(redis.Nil, readErr))
}

// withRabbitMQ acknowledges nothing, so the message stays in its queue.
func withRabbitMQ(ctx context.Context, address *url.URL, text string) (string, error) {
	connection, err := amqp.Dial(address.String())
	if err != nil {
		return "", err
	}
	defer func() { _ = connection.Close() }()
	channel, err := connection.Channel()
	if err != nil {
		return "", err
	}
	if _, err = channel.QueueDeclare("notes", true, false, false, false, nil); err == nil && text != "" {
		err = channel.PublishWithContext(ctx, "", "notes", false, false, amqp.Publishing{DeliveryMode: amqp.Persistent, Body: []byte(text)})
	}
	message, _, readErr := channel.Get("notes", false)
	return string(message.Body), errors.Join(err, readErr)
}

// withS3 calls BUCKET.HOST, as the library does by default.
func withS3(ctx context.Context, address *url.URL, text string) (string, error) {
	secret, isOther := address.User.Password()
	if !isOther {
		secret = os.Getenv("S3_SECRET")
	}
	address.User = nil
	settings, err := session.NewSession(aws.NewConfig().WithEndpoint(address.String()).WithRegion("eu-west-1").WithMaxRetries(0).
		WithCredentials(credentials.NewStaticCredentials(os.Getenv("S3_KEY"), secret, "")))
	if err != nil {
		return "", err
	}
	store, bucket := s3.New(settings), aws.String(os.Getenv("S3_BUCKET"))
	if text != "" {
		if _, err := store.PutObjectWithContext(ctx, &s3.PutObjectInput{Bucket: bucket, Key: new("note"), Body: strings.NewReader(text)}); err != nil {
			return "", err
		}
	}
	listed, err := store.ListObjectsV2WithContext(ctx, &s3.ListObjectsV2Input{Bucket: bucket})
	if err != nil || len(listed.Contents) == 0 {
		return "", err
	}
	object, err := store.GetObjectWithContext(ctx, &s3.GetObjectInput{Bucket: bucket, Key: listed.Contents[0].Key})
	if err != nil {
		return "", err
	}
	defer object.Body.Close()
	stored, err := io.ReadAll(object.Body)
	return string(stored), err
}

// withSMTP logs in as an application would, and then asks the page what it has caught.
func withSMTP(_ context.Context, address *url.URL, text string) (string, error) {
	if text != "" {
		if err := smtp.SendMail(address.Host, anyLogin{}, "shop@example.test", []string{"buyer@example.test"}, []byte("Subject: "+text+"\r\n\r\nHello\r\n")); err != nil {
			return "", err
		}
	}
	response, err := http.Get("http://" + address.Hostname() + ":8025/api/v1/messages")
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	_, rest, _ := strings.Cut(string(page), `"Subject":"`)
	subject, _, _ := strings.Cut(rest, `"`)
	return subject, err
}

// anyLogin is PLAIN, which the library itself sends only over TLS.
type anyLogin struct{}

func (anyLogin) Start(*smtp.ServerInfo) (string, []byte, error) {
	return "PLAIN", []byte("\x00someone\x00dummy"), nil
}

func (anyLogin) Next([]byte, bool) ([]byte, error) { return nil, nil }
