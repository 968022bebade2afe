#!/bin/sh
# Writes ../completeN.db.gz, a database with every kind of stored object, and ../completeN.json.gz,
# the rows that the same binary returns for queries.sql. Never run it again for a released format.
#
# Usage: schema/testdata/complete/create.sh PROBREL_BINARY
set -eu
probrel=$(realpath "$(command -v "$1")")
cd "$(dirname "$0")"
directory=$(mktemp -d)
trap 'rm -rf "$directory"' EXIT
db=$directory/complete.db

"$probrel" import "$db" pages.csv links.csv redirects.warc mail.mbox --prefix pr_
"$probrel" import "$db" roads.csv --table road
"$probrel" sql "$db" < setup.sql

"$probrel" classify "$db"
"$probrel" classify "$db" --task tags --model svm --multilabel --stem
"$probrel" classify "$db" --task stems --model multinomial --stem --smoothing 0.5
"$probrel" classify "$db" --task own --model own.pdl
for model in bernoulli flat-bn knn multinomial prm-eu prm-eu-continuous prm-ru turtle-croft; do
  "$probrel" classify "$db" --task "$model" --model "$model"
done
"$probrel" evaluate "$db" --folds 2 --model auto --model multinomial

for program in roads.pdl search.pdl coins.pl rain.bif homes.prm; do
  "$probrel" run "$program" --db "$db"
done
"$probrel" sql "$db" "UPDATE pet_size_cpd SET prob = 0.5; VACUUM"

version=$("$probrel" sql "$db" "SELECT version FROM probrel_format" --format csv | tail -n 1 | tr -d '\r')
"$probrel" sql "$db" --format json < queries.sql > "$directory/rows.json"
gzip -9n < "$directory/rows.json" > "../complete$version.json.gz"
gzip -9n < "$db" > "../complete$version.db.gz"
