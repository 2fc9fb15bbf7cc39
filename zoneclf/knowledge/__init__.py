"""All that is known of languages and countries: labelled wordings, symbols and class schemes."""
