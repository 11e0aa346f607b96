package main

const schema = `
CREATE SCHEMA IF NOT EXISTS bookshop;
CREATE TABLE IF NOT EXISTS bookshop.books (id int PRIMARY KEY, title text NOT NULL, cents int NOT NULL);
CREATE TABLE IF NOT EXISTS bookshop.sales (id int PRIMARY KEY, book int NOT NULL, region int NOT NULL);
INSERT INTO bookshop.books
	SELECT n, 'Volume ' || n, 500 + n % 40 * 50 FROM generate_series(1, 1000) n ON CONFLICT DO NOTHING;
INSERT INTO bookshop.sales
	SELECT n, 1 + n * 7 % 1000, n % 6 FROM generate_series(1, 3000) n ON CONFLICT DO NOTHING;
ANALYZE bookshop.books, bookshop.sales`

const bookQuery = `SELECT title, cents FROM bookshop.books WHERE id = $1`

// pg_sleep stands for the scan of a large table. A real scan would take this machine's cores from the
// service, which a database on a machine of its own does not.
const reportQuery = `
SELECT coalesce(sum(cents), 0)
FROM bookshop.sales JOIN bookshop.books ON books.id = sales.book
WHERE region = $1 AND (SELECT pg_sleep(0.08)) IS NOT NULL`
