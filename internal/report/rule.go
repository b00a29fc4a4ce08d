package report

// A RuleDoc describes one cause.
type RuleDoc struct {
	ID     string `json:"id"`
	Area   string `json:"area"`
	Title  string `json:"title"`
	Why    string `json:"why"`
	Remedy string `json:"remedy"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// HoldsBack lists where the rule gives no edit, or one of grade review.
	HoldsBack []string `json:"holds_back,omitempty"`
}
