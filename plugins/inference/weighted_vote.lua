return (...) "votes" "sum"
