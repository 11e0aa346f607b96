package main

import "C"

import "runtime"

//export callback
func callback() { runtime.Gosched() }
