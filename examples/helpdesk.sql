-- A synthetic help desk. The team of the open tickets is unknown, and closed_by is filled only once a ticket is closed.
CREATE TABLE customer (id INTEGER PRIMARY KEY, plan TEXT);
CREATE TABLE ticket (
  id          INTEGER PRIMARY KEY,
  customer_id INTEGER REFERENCES customer,
  subject     TEXT,
  closed_by   TEXT,
  team        TEXT
);

INSERT INTO customer VALUES (1, 'retail'), (2, 'retail'), (3, 'business'), (4, 'business'), (5, 'cloud'), (6, 'cloud');

INSERT INTO ticket (customer_id, subject, closed_by, team) VALUES
  (3, 'Export crashes with an error', 'technical-desk', 'technical'),
  (2, 'Delivery went to the wrong door', 'shipping-desk', 'shipping'),
  (6, 'App shows a blank screen', 'technical-desk', 'technical'),
  (2, 'Tracking shows no movement', 'shipping-desk', 'shipping'),
  (2, 'Parcel arrived damaged', 'shipping-desk', 'shipping'),
  (3, 'Refund for a cancelled order', 'billing-desk', 'billing'),
  (6, 'Cannot log in to my account', 'technical-desk', 'technical'),
  (4, 'Refund has not arrived', 'billing-desk', 'billing'),
  (6, 'Password is not accepted', 'technical-desk', 'technical'),
  (2, 'Courier left no parcel', 'shipping-desk', 'shipping'),
  (5, 'Sync error in the app', 'technical-desk', 'technical'),
  (6, 'Error page after log in', 'technical-desk', 'technical'),
  (6, 'Password reset link is broken', 'technical-desk', 'technical'),
  (1, 'Parcel has not arrived', 'shipping-desk', 'shipping'),
  (3, 'Wrong amount charged to my card', 'billing-desk', 'billing'),
  (4, 'Charged twice this month', 'billing-desk', 'billing'),
  (6, 'The app crashes on start', 'technical-desk', 'technical'),
  (4, 'Invoice has the wrong address', 'billing-desk', 'billing'),
  (3, 'Need a copy of my invoice', 'billing-desk', 'billing'),
  (2, 'Late delivery again', 'shipping-desk', 'shipping'),
  (1, 'Change the delivery date', 'shipping-desk', 'shipping'),
  (4, 'Card payment was declined', 'billing-desk', 'billing'),
  (2, 'Tracking number does not work', 'shipping-desk', 'shipping'),
  (4, 'Update the payment details', 'billing-desk', 'billing'),
  (3, 'Please refund the second payment', NULL, NULL),
  (1, 'Where is my parcel?', NULL, NULL),
  (5, 'The app shows an error', NULL, NULL),
  (2, 'Question about my order', NULL, NULL);
