package option

import (
	"fmt"
	"reflect"
	"strings"
)

// extraTag marks the []string field that contains further arguments, already in name=value form.
const extraTag = "*"

// Encode returns a name=value argument for each nonzero field of options that has a tag such as `option:"name"`.
// A slice gives one for each element. A non-nil pointer gives one even for a zero value.
func Encode(options any) []string {
	var args, extra []string
	root := reflect.ValueOf(options)
	for _, field := range reflect.VisibleFields(root.Type()) {
		name, content := field.Tag.Get("option"), root.FieldByIndex(field.Index)
		switch {
		case name == "" || content.IsZero():
		case name == extraTag:
			extra = content.Interface().([]string)
		case content.Kind() == reflect.Slice:
			for _, element := range content.Seq2() {
				args = append(args, name+"="+element.String())
			}
		default:
			args = append(args, name+"="+fmt.Sprint(reflect.Indirect(content).Interface()))
		}
	}
	return append(args, extra...)
}

// Decode is the inverse of Encode. Arguments that no field can represent, such as
// an unknown name or an explicit zero, go to the field tagged `option:"*"`.
func Decode[T any](args []string) T {
	var options T
	root, fields := reflect.ValueOf(&options).Elem(), map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(root.Type()) {
		if name := field.Tag.Get("option"); name != "" {
			fields[name] = root.FieldByIndex(field.Index)
		}
	}
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		name = normalizeName(name)
		if field, exists := fields[name]; !exists || !setField(field, NewSet(arg), name) {
			fields[extraTag].Set(reflect.Append(fields[extraTag], reflect.ValueOf(arg)))
		}
	}
	return options
}

// setField stores the option name of source in field, and reports whether Encode would reproduce it.
func setField(field reflect.Value, source *Set, name string) bool {
	target := field
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		target = field.Elem()
	}
	switch target.Kind() {
	case reflect.Bool:
		target.SetBool(source.Bool(name, false))
	case reflect.Int:
		target.SetInt(int64(source.Int(name, 0)))
	case reflect.Float64:
		target.SetFloat(source.Float(name, 0))
	case reflect.Slice:
		target.Set(reflect.Append(target, reflect.ValueOf(source.String(name, ""))))
	default:
		target.SetString(source.String(name, ""))
	}
	return source.Err() == nil && !field.IsZero()
}
