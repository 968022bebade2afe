// Classifies pages with better-sqlite3: node classify.js pages.csv labels.csv
const Database = require("better-sqlite3");
const probrel = require("probrel");

const db = new Database("site.db");
probrel.load(db);
db.prepare("SELECT probrel_classify(?, ?)").get(process.argv.slice(2));

for (const page of db.prepare("SELECT url, class FROM classification WHERE NOT labelled ORDER BY url").iterate()) {
  console.log(`${page.url},${page.class}`);
}
db.close();
