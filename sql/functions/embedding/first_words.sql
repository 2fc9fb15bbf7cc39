-- What gets embedded: a text's first words (all, if `words` is NULL) in one Unicode form, one space apart.
-- NULL for a blank text. The kinds of space are spelled out, as `\s` depends on the database's locale.
CREATE OR REPLACE FUNCTION zoneclf_store.first_words(text text, words int) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN nullif(array_to_string((array_remove(string_to_array(
    regexp_replace(normalize(text, NFC), '[\t-\r\u0085\u00a0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]', ' ', 'g'),
    ' '), ''))[:coalesce(words, 2147483647)], ' '), '');
