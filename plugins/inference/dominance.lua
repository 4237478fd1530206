return (...) "votes" "maximum"
