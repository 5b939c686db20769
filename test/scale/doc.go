// Package scale times the library on small and large inputs, through the real drivers.
package scale
