// Package app instantiates what lib only declares.
package app

import "example.com/sample/lib"

var First = (*lib.List[string]).At
