package host

// Atomically runs write in a transaction or savepoint on conn. See [Conn.Atomically].
func Atomically(conn Conn, write func() error) error { return conn.Atomically(write) }
