"""Plain text: decoding, paging, matching, editing and comparing."""
