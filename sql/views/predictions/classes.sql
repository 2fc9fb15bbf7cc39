CREATE OR REPLACE VIEW zoneclf.classes AS
SELECT dataset, name AS class, position, colour, hilucs
FROM zoneclf_store.class;

COMMENT ON VIEW zoneclf.classes IS 'The classes that each dataset is predicted in, with their colours and HILUCS codes.';
