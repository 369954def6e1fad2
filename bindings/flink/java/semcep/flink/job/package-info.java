/** The job that runs a program from files or Kafka. Its command line is for users; its classes are not. */
package semcep.flink.job;
