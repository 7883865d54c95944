<?xml version="1.0"?>
<!-- Publish a catalogue as a page: books by shelf, sorted, with their citations resolved. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html"/>
  <xsl:key name="by-id" match="book" use="@id"/>
  <xsl:key name="by-shelf" match="book" use="@shelf"/>

  <xsl:template match="catalogue">
    <html><body>
      <xsl:for-each select="book[@id = key('by-shelf', @shelf)[1]/@id]">
        <h1><xsl:value-of select="@shelf"/></h1>
        <xsl:apply-templates select="key('by-shelf', @shelf)">
          <xsl:sort select="@year" data-type="number"/>
          <xsl:sort select="title"/>
        </xsl:apply-templates>
      </xsl:for-each>
    </body></html>
  </xsl:template>

  <xsl:template match="book">
    <div id="{@id}">
      <h2><xsl:value-of select="concat(normalize-space(title), ' (', @year, ')')"/></h2>
      <ul><xsl:for-each select="author"><li><xsl:value-of select="."/></li></xsl:for-each></ul>
      <xsl:apply-templates select="para"/>
    </div>
  </xsl:template>

  <xsl:template match="para">
    <p><xsl:apply-templates/></p>
  </xsl:template>

  <xsl:template match="cite">
    <xsl:variable name="cited" select="key('by-id', @book)"/>
    <a href="#{@book}" title="{$cited/author[1]}"><xsl:value-of select="$cited/title"/></a>
  </xsl:template>
</xsl:stylesheet>
