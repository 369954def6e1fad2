// Each adds one statement to the program of the context, and reports what is wrong with it.
#pragma once

#include "patterns/binder/context.h"

namespace semcep::patterns::binder {

// Throws model::UsageError if the value that the options give it is unfit.
void bind_param(Context& context, const syntax::Param& param);
// Throws model::UsageError if the options set a param that was not declared.
void check_given_params(const Context& context);

// `variables` are those that the statement's parser found.
void bind_stream(Context& context, syntax::Stream stream, const sparql::Variables& variables);
void bind_logical_event(Context& context, syntax::LogicalEvent event, sparql::Variables variables);
void bind_definition(Context& context, syntax::Definition definition);
void bind_complex_event(Context& context, syntax::ComplexEvent event, sparql::Variables variables);
void bind_query(Context& context, syntax::Query query);

}  // namespace semcep::patterns::binder
