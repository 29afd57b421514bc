host: feeds.example.com
pollingMinutes: 60
