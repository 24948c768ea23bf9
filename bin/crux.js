#!/usr/bin/env node
import "../dist/crux.js";
