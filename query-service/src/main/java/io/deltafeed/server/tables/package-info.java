/** The routes of one table: its version, its metadata, its files and its changes. */
@NullMarked
package io.deltafeed.server.tables;

import org.jspecify.annotations.NullMarked;
