"""One module for each command. It parses its options, calls one public function and formats the result."""
