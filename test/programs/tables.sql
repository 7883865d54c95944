-- Fills, indexes, thins and joins a table in memory.
CREATE TABLE item (id INTEGER PRIMARY KEY, kind INTEGER, body TEXT);
WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 60000)
INSERT INTO item SELECT n, n * 7919 % 503, printf('%.*c%d', n % 400, 'x', n) FROM counter;
CREATE INDEX by_body ON item (body);
DELETE FROM item WHERE id % 3 = 0;
UPDATE item SET body = body || body WHERE id % 5 = 0;
VACUUM;
SELECT a.kind, count(*), length(group_concat(b.body))
FROM item a JOIN item b ON b.id = a.id + 1 GROUP BY a.kind ORDER BY a.kind;
PRAGMA integrity_check;
