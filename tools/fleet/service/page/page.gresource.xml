<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/page">
    <file>index.html</file>
    <file>page.css</file>
    <file>page.js</file>
    <file>inspector.js</file>
  </gresource>
</gresources>
