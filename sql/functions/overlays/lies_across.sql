-- If a zone lies wholly on others and runs across their boundaries, as an overlay does, a zone of each; else NULL.
CREATE OR REPLACE FUNCTION zoneclf_store.lies_across(z zoneclf_store.zone, ignored uuid[]) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT
AS $$
DECLARE
    beneath record := zoneclf_store.ground_beneath(z, ST_PointOnSurface(z.geom), ignored, false);
BEGIN
    IF beneath.covered > 0 THEN  -- most zones lie on nothing, which one point shows
        beneath := zoneclf_store.ground_beneath(z, ST_GeneratePoints(z.geom, 40, 1), ignored, false);
        IF beneath.covered >= 0.9 AND beneath.commonest <= 0.9 * beneath.covered THEN
            -- Base zones fit together, so the two that lie most beneath it must not themselves overlap.
            RETURN (
                SELECT beneath.fids FROM zone a, zone b
                WHERE (a.fid, b.fid) = (beneath.fids[1], beneath.fids[2])
                  AND ST_Area(ST_Intersection(a.geom, b.geom)) < 0.02 * least(ST_Area(a.geom), ST_Area(b.geom))
            );
        END IF;
    END IF;
    RETURN NULL;
END $$;
