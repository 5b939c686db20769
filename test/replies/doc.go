// Package replies tests that no odd member of a cloud's reply does harm. See docs/safety.md.
package replies
