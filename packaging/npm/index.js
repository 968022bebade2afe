"use strict";

const path = require("node:path");

function loadablePath() {
  return path.join(__dirname, "libprobrel");
}

function load(connection) {
  connection.loadExtension(loadablePath());
}

module.exports = { load, loadablePath };
