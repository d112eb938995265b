"""Protected spans: text that is removed before translation and restored afterwards."""
