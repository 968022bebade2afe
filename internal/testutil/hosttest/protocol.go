//go:build cgo

package hosttest

import (
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// writeRequest writes a request in the format that testdata/server.c describes.
func (p *process) writeRequest(query string, args []driver.NamedValue) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	values := []any{dir, query, int64(len(args))}
	for _, arg := range args {
		values = append(values, arg.Value)
	}
	var message []byte
	for _, v := range values {
		tag, word, bytes := byte('n'), uint64(0), ""
		switch v := v.(type) {
		case nil:
		case bool:
			tag, word = 'i', uint64(value.Bool(v).Int())
		case int64:
			tag, word = 'i', uint64(v)
		case float64:
			tag, word = 'f', math.Float64bits(v)
		case string:
			tag, word, bytes = 't', uint64(len(v)), v
		case []byte:
			tag, word, bytes = 'b', uint64(len(v)), string(v)
		default:
			return fmt.Errorf("cannot bind a %T", v)
		}
		message = append(binary.NativeEndian.AppendUint64(append(message, tag), word), bytes...)
	}
	_, err = p.in.Write(message)
	return err
}

// reply is the result of a request's last statement. It implements driver.Rows and driver.Result.
type reply struct {
	columns        []string
	cells          []driver.Value
	changes, rowid int64
}

func (p *process) readReply() (*reply, error) {
	r := new(reply)
	for {
		tag, word, bytes, err := p.readItem()
		if err != nil {
			return nil, fmt.Errorf("the host process exited: %w", err)
		}
		switch tag {
		case 'n':
			r.cells = append(r.cells, nil)
		case 'i':
			r.cells = append(r.cells, int64(word))
		case 'f':
			r.cells = append(r.cells, math.Float64frombits(word))
		case 't':
			r.cells = append(r.cells, string(bytes))
		case 'b':
			r.cells = append(r.cells, bytes)
		case 'S':
			r = new(reply)
		case 'C':
			r.columns = append(r.columns, string(bytes))
		case 'R':
			r.rowid = int64(word)
		case 'E':
			return nil, errors.New(string(bytes))
		default:
			r.changes = int64(word)
			return r, nil
		}
	}
}

func (p *process) readItem() (tag byte, word uint64, bytes []byte, err error) {
	var header [9]byte
	if _, err := io.ReadFull(p.out, header[:]); err != nil {
		return 0, 0, nil, err
	}
	tag, word = header[0], binary.NativeEndian.Uint64(header[1:])
	switch tag {
	case 't', 'b', 'C', 'E':
		bytes = make([]byte, word)
		_, err = io.ReadFull(p.out, bytes)
	}
	return tag, word, bytes, err
}

func (r *reply) Columns() []string            { return r.columns }
func (r *reply) Close() error                 { return nil }
func (r *reply) LastInsertId() (int64, error) { return r.rowid, nil }
func (r *reply) RowsAffected() (int64, error) { return r.changes, nil }

func (r *reply) Next(row []driver.Value) error {
	if len(r.cells) == 0 {
		return io.EOF
	}
	r.cells = r.cells[copy(row, r.cells):]
	return nil
}
