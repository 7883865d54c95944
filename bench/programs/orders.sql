-- Fill, index, join, update and delete in an in-memory database.
CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, amount INTEGER, note TEXT);
CREATE INDEX orders_by_customer ON orders(customer);

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 8000)
INSERT INTO customers SELECT i, 'customer-' || hex(i * 7919), 'city' || (i * 31 % 400) FROM n;

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000)
INSERT INTO orders
SELECT i, i * 7919 % 8000 + 1, i * 104729 % 5000,
       json_object('item', printf('%.*c', i % 90 + 1, 'x'), 'tags', json_array(i % 13, i % 101))
FROM n;

SELECT count(*), sum(length(notes)), sum(total)
FROM (SELECT group_concat(upper(name) || json_extract(note, '$.item')) AS notes,
             sum(amount) AS total
      FROM orders JOIN customers ON customers.id = customer GROUP BY city);

UPDATE orders SET note = json_set(replace(note, 'xx', 'yzy'), '$.paid', amount) WHERE id % 3 = 0;
DELETE FROM orders WHERE amount % 5 = 0;

SELECT count(DISTINCT lower(substr(note, -30))), sum(length(note)) FROM orders;
SELECT sum(place * amount)
FROM (SELECT amount, rank() OVER (PARTITION BY customer ORDER BY note) AS place FROM orders);
