"""Each report's sentences, for the terminal and the page. The text is not yet escaped."""
