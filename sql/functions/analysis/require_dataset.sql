-- Refuses a mistyped dataset or region, which would otherwise pass for an empty one.
CREATE OR REPLACE FUNCTION zoneclf_store.require_dataset(dataset text, region text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT
AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM dataset d WHERE d.name = $1) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('There is no dataset %L. The view zoneclf.plans lists them.', $1);
    END IF;
    IF $2 IS NOT NULL AND NOT EXISTS (SELECT FROM zone z WHERE z.dataset = $1 AND z.region = $2) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('The dataset %s has no region %L. The view zoneclf.zones lists them.', $1, $2);
    END IF;
END $$;
