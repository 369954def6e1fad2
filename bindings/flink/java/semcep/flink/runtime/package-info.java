/** The operators and their native parts. Nothing here is for users, and all of it may change. */
package semcep.flink.runtime;
